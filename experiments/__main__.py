from huechain.experiments.cli import main

main()
