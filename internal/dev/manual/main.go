// Manual writes the command reference and the man page, both from the command line's parser.
package main

import (
	"fmt"
	"os"

	"github.com/cpuguy83/go-md2man/v2/md2man"

	"github.com/git-omh/git-omh/internal/cli"
	"github.com/git-omh/git-omh/internal/file/atomicfile"
)

func main() {
	if len(os.Args) != 3 || os.Args[1] != "markdown" && os.Args[1] != "man" {
		fmt.Fprintln(os.Stderr, "usage: manual markdown|man FILE")
		os.Exit(2)
	}
	text, err := render(os.Args[1])
	if err == nil {
		err = atomicfile.Write(os.Args[2], []byte(text), 0o644)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func render(format string) (string, error) {
	app, err := cli.Model()
	if err != nil {
		return "", err
	}
	if format == "man" {
		return string(md2man.Render([]byte(manPage(app)))), nil
	}
	return reference(app), nil
}
