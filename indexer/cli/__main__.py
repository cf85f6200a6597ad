"""python -m indexer.cli does what kpindex does."""

from indexer.cli.main import main

main()
