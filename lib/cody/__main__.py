from cody.cli.main import main

main()
