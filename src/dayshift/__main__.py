from dayshift.cli import main

main()
