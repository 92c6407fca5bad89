FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src && rm -r /src \
    && useradd --create-home nexo && install -d -o nexo -m 700 /data

USER nexo
ENV NEXO_MAIL_HOME=/data
VOLUME /data
EXPOSE 8025
ENTRYPOINT ["nexo-mail"]
CMD ["serve", "--bind", "0.0.0.0:8025"]
