package client

import (
	"bytes"
	"context"
	"slices"

	"github.com/git-omh/git-omh/internal/pod/pasted"
)

// A Courier takes into the pod what the user pastes and the agent couldn't reach.
// Each method returns the text to paste, or "" to leave the user's keys as they are.
type Courier interface {
	Files(ctx context.Context, files []string) string
	ClipboardImage(ctx context.Context) string
}

// A paster gives the user's pastes to a courier. Nothing that the pod sends ever reaches it.
type paster struct {
	courier Courier
	// held is a paste whose end is still to come.
	held []byte
}

// rewrite returns what to send for one read of the terminal.
func (p *paster) rewrite(ctx context.Context, input []byte) []byte {
	if p.courier == nil {
		return input
	}
	// A key that is pressed comes by itself, unlike a byte in a paste or in the terminal's answer to a query.
	if p.held == nil && slices.Contains(spellings('v'), string(input)) {
		return asPaste(p.courier.ClipboardImage(ctx), input)
	}
	input, p.held = slices.Concat(p.held, input), nil
	start := bytes.Index(input, []byte(pasteStart))
	if start < 0 {
		return input
	}
	text, after, ended := bytes.Cut(input[start+len(pasteStart):], []byte(pasteEnd))
	switch {
	case !ended && len(text) > pasted.MaxText:
		return input
	case !ended:
		p.held = input[start:]
		return input[:start]
	}
	paste := input[start : len(input)-len(after)]
	files := pasted.Files(string(text))
	if files != nil {
		paste = asPaste(p.courier.Files(ctx, files), paste)
	} else if len(text) == 0 { // as some terminals paste an image
		paste = asPaste(p.courier.ClipboardImage(ctx), paste)
	}
	return slices.Concat(input[:start], paste, after)
}

func asPaste(text string, otherwise []byte) []byte {
	if text == "" {
		return otherwise
	}
	return []byte(pasteStart + text + pasteEnd)
}
