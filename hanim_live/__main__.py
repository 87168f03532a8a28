from hanim_live.cli import main

main()
