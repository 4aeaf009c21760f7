"""``python -m gridfate``."""

from gridfate.cli import main

if __name__ == "__main__":
    main()
