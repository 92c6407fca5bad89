from nexo_mail.cli import main

main()
