from moorline.cli.main import main

main()
