package cli

import (
	"io"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	launchGroup = "Launch"
	launchHelp  = "Arguments after -- go to it."
)

// printHelp is kong's help, with one entry for all the harnesses, since their lines differ only by name.
func printHelp(options kong.HelpOptions, ctx *kong.Context) error {
	var text strings.Builder
	out := ctx.Stdout
	ctx.Stdout = &text
	err := kong.DefaultHelpPrinter(options, ctx)
	ctx.Stdout = out
	if err != nil {
		return err
	}
	help := text.String()
	if before, group, found := strings.Cut(help, "\n"+launchGroup+"\n"); found {
		var names []string
		for _, node := range ctx.Model.Children {
			if node.Group != nil && node.Group.Key == launchGroup {
				names = append(names, node.Name)
			}
		}
		_, after, _ := strings.Cut(group, "\n\n")
		help = before + "\n" + launchGroup + "\n  " + strings.Join(names, ", ") +
			"\n      Launch that harness. " + launchHelp + "\n\n" + after
	}
	_, err = io.WriteString(out, help)
	return err
}
