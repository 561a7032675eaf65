package scripted

import "encoding/json"

func parseAnthropic(r *Request) error {
	var body struct {
		Model    string
		Stream   bool
		Tools    []Tool
		Messages []struct {
			Role    string
			Content content
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Stream, r.Tools = body.Model, body.Stream, body.Tools
	called := map[string]string{}
	for _, message := range body.Messages {
		r.spoke(message.Role == "assistant")
		if message.Role == "user" {
			r.prompted(message.Content.text())
		}
		for _, b := range message.Content {
			switch b.Type {
			case "tool_use":
				called[b.ID] = b.Name
			case "tool_result":
				r.Results = append(r.Results, Result{called[b.ToolUseID], resultText(b.Content), b.IsError})
			}
		}
	}
	return nil
}

type anthropicMessage struct {
	ID         string         `json:"id"`
	Type       string         `json:"type"`
	Role       string         `json:"role"`
	Model      string         `json:"model"`
	Content    []block        `json:"content"`
	StopReason string         `json:"stop_reason,omitempty"`
	Usage      anthropicUsage `json:"usage"`
}

type anthropicUsage struct {
	Input      int `json:"input_tokens,omitempty"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens,omitempty"`
	CacheWrite int `json:"cache_creation_input_tokens,omitempty"`
}

type anthropicEvent struct {
	Type    string           `json:"type"`
	Message anthropicMessage `json:"message,omitzero"`
	Index   *int             `json:"index,omitempty"`
	Block   any              `json:"content_block,omitempty"`
	Delta   anthropicDelta   `json:"delta,omitzero"`
	Usage   anthropicUsage   `json:"usage,omitzero"`
}

type anthropicDelta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

func replyAnthropic(r Request, step Step, id string) (any, []event) {
	var stream []event
	send := func(e anthropicEvent) { stream = append(stream, event{e.Type, e}) }
	message := anthropicMessage{
		ID: "msg_" + id, Type: "message", Role: "assistant", Model: r.Model, Content: []block{},
		Usage: anthropicUsage{InputTokens, 1, CacheReadTokens, CacheWriteTokens},
	}
	send(anthropicEvent{Type: "message_start", Message: message})

	add := func(whole block, empty any, delta anthropicDelta) {
		index := new(len(message.Content))
		message.Content = append(message.Content, whole)
		send(anthropicEvent{Type: "content_block_start", Index: index, Block: empty})
		send(anthropicEvent{Type: "content_block_delta", Index: index, Delta: delta})
		send(anthropicEvent{Type: "content_block_stop", Index: index})
	}
	message.StopReason, message.Usage.Output = "end_turn", OutputTokens
	if step.Say != "" {
		add(block{Type: "text", Text: step.Say}, json.RawMessage(`{"type":"text","text":""}`),
			anthropicDelta{Type: "text_delta", Text: step.Say})
	}
	if step.Call != "" {
		call := block{Type: "tool_use", ID: "toolu_" + id, Name: step.Call, Input: step.Input}
		empty := call
		empty.Input = json.RawMessage("{}")
		add(call, empty, anthropicDelta{Type: "input_json_delta", PartialJSON: string(step.Input)})
		message.StopReason = "tool_use"
	}
	send(
		anthropicEvent{
			Type:  "message_delta",
			Delta: anthropicDelta{StopReason: message.StopReason},
			Usage: anthropicUsage{Output: OutputTokens},
		},
	)
	send(anthropicEvent{Type: "message_stop"})
	return message, stream
}
