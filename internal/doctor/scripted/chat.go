package scripted

import (
	"encoding/json"
	"time"
)

// chatFunction is a tool as OpenAI's chat completions offer it, and as they call it.
type chatFunction struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Arguments   string `json:"arguments"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

func parseChat(r *Request) error {
	var body struct {
		Model    string
		Stream   bool
		Tools    []struct{ Function chatFunction }
		Messages []struct {
			Role    string
			Content content
			Calls   []chatCall `json:"tool_calls"`
			CallID  string     `json:"tool_call_id"`
		}
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	r.Model, r.Stream = body.Model, body.Stream
	for _, tool := range body.Tools {
		r.Tools = append(r.Tools, Tool{Name: tool.Function.Name, Description: tool.Function.Description})
	}
	called := map[string]string{}
	for _, message := range body.Messages {
		r.spoke(message.Role == "assistant")
		for _, call := range message.Calls {
			called[call.ID] = call.Function.Name
		}
		switch message.Role {
		case "tool":
			r.Results = append(r.Results, Result{Tool: called[message.CallID], Text: message.Content.text()})
		case "user":
			r.prompted(message.Content.text())
		}
	}
	return nil
}

type chatReply struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Created int64        `json:"created"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitempty"`
}

type chatChoice struct {
	Index   int          `json:"index"`
	Message *chatMessage `json:"message,omitempty"`
	Delta   *chatMessage `json:"delta,omitempty"`
	Finish  *string      `json:"finish_reason"`
}

type chatMessage struct {
	Role    string     `json:"role,omitempty"`
	Content string     `json:"content,omitempty"`
	Calls   []chatCall `json:"tool_calls,omitempty"`
}

type chatUsage struct {
	Input   int `json:"prompt_tokens"`
	Details struct {
		Cached int `json:"cached_tokens"`
	} `json:"prompt_tokens_details"`
	Output int `json:"completion_tokens"`
	Total  int `json:"total_tokens"`
}

// endOfChat is the last event of a stream, and the only one that isn't JSON.
type endOfChat struct{}

func replyChat(r Request, step Step, id string) (any, []event) {
	message, finish := &chatMessage{Role: "assistant", Content: step.Say}, "stop"
	if step.Call != "" {
		function := chatFunction{Name: step.Call, Arguments: string(step.Input)}
		message.Calls, finish = []chatCall{{ID: "call_" + id, Type: "function", Function: function}}, "tool_calls"
	}
	usage := &chatUsage{Input: InputTokens + CacheReadTokens, Output: OutputTokens}
	usage.Details.Cached, usage.Total = CacheReadTokens, usage.Input+usage.Output
	reply := func(object string, choice chatChoice, usage *chatUsage) chatReply {
		return chatReply{"chat_" + id, object, time.Now().Unix(), r.Model, []chatChoice{choice}, usage}
	}
	const chunk = "chat.completion.chunk"
	return reply("chat.completion", chatChoice{Message: message, Finish: &finish}, usage), []event{
		{data: reply(chunk, chatChoice{Delta: message}, nil)},
		{data: reply(chunk, chatChoice{Delta: &chatMessage{}, Finish: &finish}, usage)},
		{data: endOfChat{}},
	}
}
