package adapters

import (
	"path"
	"slices"
	"strings"
)

// Conversation is how the harness's interface is given a first message, and taken back to an earlier conversation.
type Conversation struct {
	// Prompt are the arguments that open the interface, and send it {{prompt}}.
	Prompt []string `toml:"prompt"`
	// Resume are the arguments that open the latest conversation. They come before Prompt.
	// {{id}} is the name of that conversation's file, without its extension.
	Resume []string `toml:"resume"`
	// Resumed is a text that the interface draws once it has the conversation back. It is set for a harness
	// that can't take Resume and Prompt together, and the prompt is then typed in after that text.
	Resumed string `toml:"resumed"`
	// Files is a glob of the files that conversations are kept in. One counts only if it has the text Holds,
	// since a harness may write it before anything is said, and then refuse to resume it.
	Files string `toml:"files"`
	Holds string `toml:"holds"`
}

// PromptArgs are the arguments that start the interface with a message.
func (c Conversation) PromptArgs(prompt string) []string {
	return fillEach(c.Prompt, "{{prompt}}", prompt)
}

// ResumeArgs are the arguments that go on with the conversation in file.
func (c Conversation) ResumeArgs(file string) []string {
	return fillEach(c.Resume, "{{id}}", strings.TrimSuffix(path.Base(file), path.Ext(file)))
}

func fillEach(args []string, placeholder, value string) []string {
	filled := slices.Clone(args)
	for i, arg := range filled {
		filled[i] = strings.ReplaceAll(arg, placeholder, value)
	}
	return filled
}

func (v *validation) conversation() {
	c := v.Conversation
	hasPrompt := strings.Contains(strings.Join(c.Prompt, " "), "{{prompt}}")
	v.require(c.Prompt == nil || hasPrompt, "conversation.prompt", "has no {{prompt}}")
	_, err := path.Match(c.Files, "")
	isGlob := err == nil && strings.HasPrefix(c.Files, "~/")
	v.require(c.Resume == nil || isGlob, "conversation.files", "must be a glob that starts with ~/")
}
