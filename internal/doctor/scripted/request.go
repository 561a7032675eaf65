package scripted

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
)

// A Request is what a harness sent, in the same form for every protocol.
type Request struct {
	// Protocol is "anthropic", "openai" or "gemini", or "" for a path that none has.
	Protocol string      `json:"protocol"`
	Method   string      `json:"method"`
	Path     string      `json:"path"`
	Header   http.Header `json:"header"`
	Body     []byte      `json:"-"`
	Model    string      `json:"model"`
	Stream   bool        `json:"stream"`
	// Counting marks a request that only counts tokens.
	Counting bool `json:"counting,omitempty"`

	// Text is every string in the body, unescaped, in order, a line each.
	Text string `json:"text"`
	// Prompt is the part of Text that was said as the user, without tool results.
	Prompt  string   `json:"prompt"`
	Tools   []Tool   `json:"tools"`
	Results []Result `json:"results"`
	// Turn is the number of the model's replies that the conversation holds.
	Turn int `json:"turn"`

	modelSpokeLast bool
}

// A Tool is one that the harness offers.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Kind and Namespace are OpenAI's, whose calls differ by both.
	Kind      string `json:"kind,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// A Result is what a tool call gave back.
type Result struct {
	Tool string `json:"tool"`
	Text string `json:"text"`
	// Failed is never set for OpenAI, whose protocol has no such mark.
	Failed bool `json:"failed,omitempty"`
}

// IsSide reports whether the request is the harness's own business, such as a
// title or a token count, and no part of the agent's conversation.
func (r Request) IsSide() bool {
	// Codex offers tools even when it only wants a title.
	return r.Counting || len(r.Tools) == 0 || strings.Contains(r.Prompt, "Generate a concise, single-line task title")
}

// Count returns how many times text reached the model in this request.
func (r Request) Count(text string) int { return strings.Count(r.Text, text) }

// Tool finds an offered tool by its name, with or without its namespace.
func (r Request) Tool(name string) (Tool, bool) {
	for _, tool := range r.Tools {
		if name == tool.Name || name == strings.TrimSuffix(tool.Namespace, "__")+"__"+tool.Name {
			return tool, true
		}
	}
	return Tool{}, false
}

// spoke notes whose message is next. A harness may split one reply into several.
func (r *Request) spoke(model bool) {
	if model && !r.modelSpokeLast {
		r.Turn++
	}
	r.modelSpokeLast = model
}

func (r *Request) prompted(text string) {
	if text != "" {
		r.Prompt += text + "\n"
	}
}

// allText joins the string values in a JSON document, in the order written.
func allText(document []byte) string {
	decoder := json.NewDecoder(bytes.NewReader(document))
	var texts []string
	var walk func() bool
	walk = func() bool {
		token, err := decoder.Token()
		if text, ok := token.(string); ok {
			texts = append(texts, text)
		}
		if open, ok := token.(json.Delim); ok {
			for decoder.More() {
				if open == '{' {
					_, _ = decoder.Token() // a key; a fault here shows in the value
				}
				if !walk() {
					return false
				}
			}
			_, err = decoder.Token()
		}
		return err == nil
	}
	walk()
	return strings.Join(texts, "\n")
}

// content is a message's body, which Anthropic and OpenAI take as a string or as blocks.
type content []block

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   json.RawMessage `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

func (c *content) UnmarshalJSON(text []byte) error {
	if text[0] != '"' {
		return json.Unmarshal(text, (*[]block)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(text, &(*c)[0].Text)
}

func (c content) text() string {
	var texts []string
	for _, b := range c {
		if b.Text != "" {
			texts = append(texts, b.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// resultText reads a tool's result, whatever its shape.
func resultText(result json.RawMessage) string {
	var blocks content
	if json.Unmarshal(result, &blocks) == nil {
		return blocks.text()
	}
	return allText(result)
}
