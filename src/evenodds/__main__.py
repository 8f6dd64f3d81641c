from evenodds.cli import main

main()
