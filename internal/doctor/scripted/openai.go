package scripted

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

type openAITool struct {
	Type, Name, Description string
	Tools                   []openAITool
}

type openAIInput struct {
	Type, Role, Name string
	CallID           string `json:"call_id"`
	Content          content
	Output           json.RawMessage
	// Tools are those that a search loaded during the conversation.
	Tools []openAITool
}

func parseOpenAI(r *Request) error {
	var body struct {
		Model  string
		Stream bool
		Tools  []openAITool
		Input  json.RawMessage
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Stream = body.Model, body.Stream
	r.offer(body.Tools, "")
	if len(body.Input) == 0 || body.Input[0] != '[' {
		r.prompted(allText(body.Input))
		return nil
	}
	var items []openAIInput
	if err := json.Unmarshal(body.Input, &items); err != nil {
		return err
	}
	called := map[string]string{}
	for _, item := range items {
		isCall := strings.HasSuffix(item.Type, "_call")
		r.spoke(isCall || item.Role == "assistant" || item.Type == "reasoning")
		r.offer(item.Tools, "")
		switch {
		case isCall:
			called[item.CallID] = item.Name
		case strings.HasSuffix(item.Type, "_call_output"):
			r.Results = append(r.Results, Result{Tool: called[item.CallID], Text: resultText(item.Output)})
		case item.Role == "user":
			r.prompted(item.Content.text())
		}
	}
	return nil
}

func (r *Request) offer(tools []openAITool, namespace string) {
	for _, tool := range tools {
		if tool.Type == "namespace" {
			r.offer(tool.Tools, tool.Name)
		} else {
			r.Tools = append(r.Tools, Tool{cmp.Or(tool.Name, tool.Type), tool.Description, tool.Type, namespace})
		}
	}
}

type openAIResponse struct {
	ID        string       `json:"id"`
	Object    string       `json:"object"`
	CreatedAt int64        `json:"created_at"`
	Model     string       `json:"model"`
	Status    string       `json:"status"`
	Output    []openAIItem `json:"output"`
	Usage     *openAIUsage `json:"usage"`
}

type openAIUsage struct {
	Input   int `json:"input_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"input_tokens_details"`
	Output int `json:"output_tokens"`
	Total  int `json:"total_tokens"`
}

type openAIItem struct {
	Type      string          `json:"type"`
	ID        string          `json:"id"`
	Status    string          `json:"status"`
	Role      string          `json:"role,omitempty"`
	Content   []openAIText    `json:"content,omitzero"`
	CallID    string          `json:"call_id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Namespace string          `json:"namespace,omitempty"`
	Execution string          `json:"execution,omitempty"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
}

type openAIText struct {
	Type        string   `json:"type"`
	Text        string   `json:"text"`
	Annotations []string `json:"annotations"`
}

type openAIEvent struct {
	Type         string         `json:"type"`
	Sequence     int            `json:"sequence_number"`
	Response     openAIResponse `json:"response,omitzero"`
	OutputIndex  *int           `json:"output_index,omitempty"`
	ContentIndex *int           `json:"content_index,omitempty"`
	Item         openAIItem     `json:"item,omitzero"`
	ItemID       string         `json:"item_id,omitempty"`
	Delta        string         `json:"delta,omitempty"`
}

func replyOpenAI(r Request, step Step, id string) (any, []event) {
	var stream []event
	send := func(e openAIEvent) {
		e.Sequence = len(stream)
		stream = append(stream, event{e.Type, e})
	}
	response := openAIResponse{"resp_" + id, "response", time.Now().Unix(), r.Model, "in_progress", []openAIItem{}, nil}
	send(openAIEvent{Type: "response.created", Response: response})

	add := func(item openAIItem) {
		index := new(len(response.Output))
		item.Status = "in_progress"
		send(openAIEvent{Type: "response.output_item.added", OutputIndex: index, Item: item})
		if item.Type == "message" {
			send(
				openAIEvent{
					Type:         "response.output_text.delta",
					OutputIndex:  index,
					ContentIndex: new(0),
					ItemID:       item.ID,
					Delta:        step.Say,
				},
			)
			item.Content = []openAIText{{"output_text", step.Say, []string{}}}
		}
		item.Status = "completed"
		send(openAIEvent{Type: "response.output_item.done", OutputIndex: index, Item: item})
		response.Output = append(response.Output, item)
	}
	if step.Say != "" {
		add(openAIItem{Type: "message", ID: "msg_" + id, Role: "assistant", Content: []openAIText{}})
	}
	if step.Call != "" {
		add(openAICall(r, step, id))
	}
	usage := &openAIUsage{Input: InputTokens + CacheReadTokens, Output: OutputTokens}
	usage.Details.Cached, usage.Total = CacheReadTokens, usage.Input+usage.Output
	response.Status, response.Usage = "completed", usage
	send(openAIEvent{Type: "response.completed", Response: response})
	return response, stream
}

// openAICall spells a call in the form that the tool was offered in.
func openAICall(r Request, step Step, id string) openAIItem {
	tool, _ := r.Tool(step.Call)
	call := openAIItem{
		ID:        "fc_" + id,
		CallID:    "call_" + id,
		Name:      cmp.Or(tool.Name, step.Call),
		Namespace: tool.Namespace,
	}
	switch tool.Kind {
	case "custom":
		call.Type, call.Input = "custom_tool_call", step.Input
	case "tool_search":
		call.Type, call.Name, call.Execution, call.Arguments = "tool_search_call", "", "client", step.Input
	default:
		call.Type, call.Arguments = "function_call", mustJSON(string(step.Input))
	}
	return call
}
