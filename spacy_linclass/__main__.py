from spacy_linclass.cli.main import main

main()
