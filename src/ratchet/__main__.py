from ratchet.ui.cli import main

main()
