"""`python -m tenon` is the `tenon` command."""

from _tenon_entry import main

if __name__ == "__main__":
    main()
