"""Mail from the programs that came before: the Node program's `broker.db`, and the files of cc2cc v1."""
