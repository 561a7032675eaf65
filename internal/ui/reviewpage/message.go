package reviewpage

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/git-omh/git-omh/internal/notice"
)

// quotable makes a line of code fit for a message, in which a control character would act as a key.
func quotable(line string) string {
	runes := []rune(strings.TrimSuffix(line, "\r"))
	if len(runes) > quotedWidth {
		runes = append(runes[:quotedWidth], '…')
	}
	return notice.Escape(string(runes))
}

// messageOf writes a review as the agent gets it.
func messageOf(summary string, comments []placed) string {
	var message strings.Builder
	if len(comments) > 0 {
		fmt.Fprintf(&message, "I reviewed your changes and left %s.\n\n", notice.Count(len(comments), "comment"))
	}
	if summary != "" {
		fmt.Fprintf(&message, "%s\n\n", summary)
	}
	comments = slices.SortedStableFunc(slices.Values(comments), func(a, b placed) int {
		return cmp.Or(cmp.Compare(a.where().Path, b.where().Path), a.where().Start-b.where().Start)
	})
	for i, c := range comments {
		fmt.Fprintf(&message, "%d. %s\n", i+1, c.heading())
		for _, line := range c.Quote {
			fmt.Fprintf(&message, "> %s\n", line)
		}
		if more := c.End - c.Start + 1 - len(c.Quote); more > 0 {
			fmt.Fprintf(&message, "(and %s)\n", notice.Count(more, "more line"))
		}
		fmt.Fprintf(&message, "%s\n\n", c.Text)
	}
	return message.String()
}

func (c placed) where() location {
	if c.Removed {
		return c.location
	}
	return cmp.Or(c.Now, c.location)
}

func (c placed) heading() string {
	at := c.where()
	heading := fmt.Sprintf("%s:%d", notice.EscapeLine(at.Path), at.Start)
	if at.End > at.Start {
		heading += fmt.Sprint("-", at.End)
	}
	switch {
	case c.Removed:
		heading += " (as it was before your change)"
	case c.Outdated:
		heading += " (these lines have changed since I commented)"
	}
	return heading
}
