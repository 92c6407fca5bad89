#!/usr/bin/env python
from nexo_mail.cli import main

if __name__ == "__main__":
    main()
