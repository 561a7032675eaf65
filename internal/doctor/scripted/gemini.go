package scripted

import (
	"encoding/json"
	"path"
	"strings"
)

type geminiContent struct {
	Role  string       `json:"role"`
	Parts []geminiPart `json:"parts"`
}

type geminiPart struct {
	Text             string          `json:"text,omitempty"`
	FunctionCall     *geminiFunction `json:"functionCall,omitempty"`
	FunctionResponse *geminiFunction `json:"functionResponse,omitempty"`
}

type geminiFunction struct {
	Name     string          `json:"name"`
	Args     json.RawMessage `json:"args,omitempty"`
	Response json.RawMessage `json:"response,omitempty"`
}

func parseGemini(r *Request) error {
	var body struct {
		Contents []geminiContent
		Tools    []struct{ FunctionDeclarations []Tool }
	}
	if err := json.Unmarshal(r.Body, &body); err != nil {
		return err
	}
	model, method, _ := strings.Cut(path.Base(r.Path), ":")
	r.Model, r.Stream = model, method == "streamGenerateContent"
	for _, group := range body.Tools {
		r.Tools = append(r.Tools, group.FunctionDeclarations...)
	}
	for _, message := range body.Contents {
		r.spoke(message.Role == "model")
		for _, part := range message.Parts {
			if result := part.FunctionResponse; result != nil {
				var outcome struct{ Error json.RawMessage }
				failed := json.Unmarshal(result.Response, &outcome) == nil && outcome.Error != nil
				r.Results = append(r.Results, Result{result.Name, allText(result.Response), failed})
			} else if message.Role != "model" {
				r.prompted(part.Text)
			}
		}
	}
	return nil
}

type geminiResponse struct {
	Candidates   []geminiCandidate `json:"candidates"`
	Usage        geminiUsage       `json:"usageMetadata,omitzero"`
	ModelVersion string            `json:"modelVersion"`
	ResponseID   string            `json:"responseId"`
}

type geminiCandidate struct {
	Content      geminiContent `json:"content"`
	FinishReason string        `json:"finishReason,omitempty"`
}

type geminiUsage struct {
	Prompt     int `json:"promptTokenCount"`
	Cached     int `json:"cachedContentTokenCount"`
	Candidates int `json:"candidatesTokenCount"`
	Total      int `json:"totalTokenCount"`
}

func replyGemini(r Request, step Step, id string) (any, []event) {
	var parts []geminiPart
	if step.Say != "" {
		parts = append(parts, geminiPart{Text: step.Say})
	}
	if step.Call != "" {
		parts = append(parts, geminiPart{FunctionCall: &geminiFunction{Name: step.Call, Args: step.Input}})
	}
	const prompt = InputTokens + CacheReadTokens
	usage := geminiUsage{prompt, CacheReadTokens, OutputTokens, prompt + OutputTokens}
	chunk := func(parts []geminiPart, finish string, usage geminiUsage) geminiResponse {
		return geminiResponse{[]geminiCandidate{{geminiContent{"model", parts}, finish}}, usage, r.Model, id}
	}
	// The end is an event of its own, so that half a stream has begun and not finished.
	return chunk(
			parts,
			"STOP",
			usage,
		), []event{
			{data: chunk(parts, "", geminiUsage{})},
			{data: chunk([]geminiPart{}, "STOP", usage)},
		}
}
