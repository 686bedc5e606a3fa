from markovia.cli import main

main()
