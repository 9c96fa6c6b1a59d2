from .commands.messenger import main

main()
