from radargest.cli import main

main()
