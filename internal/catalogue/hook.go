package catalogue

import (
	"github.com/git-omh/git-omh/hooks"
	"github.com/git-omh/git-omh/internal/file/textfile"
)

// HookText is the content of a hook's file.
func HookText(source hooks.Source) (string, error) { return textfile.EncodeJSON(source, "", "  ") }
