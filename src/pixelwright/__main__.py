from pixelwright.cli import main

main()
