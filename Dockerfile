FROM python:3.12-slim-trixie

# Backups need a client that is no older than the server. Debian 13 has 17, as compose.yaml does.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client-17 \
    && apt-get dist-clean

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src && rm -r /src \
    && useradd --create-home nexo && install -d -o nexo -m 700 /data

USER nexo
ENV NEXO_MAIL_HOME=/data
VOLUME /data
EXPOSE 8025
ENTRYPOINT ["nexo-mail"]
CMD ["serve", "--bind", "0.0.0.0:8025"]
