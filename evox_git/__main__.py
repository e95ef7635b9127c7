from evox_git.cli.main import main

raise SystemExit(main())
