from lsqproof.cli.main import main

raise SystemExit(main())
