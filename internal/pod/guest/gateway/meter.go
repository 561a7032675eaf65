package gateway

import (
	"bytes"
	"strconv"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// A meter reads the usage out of one reply as it passes. Streams repeat their
// figures as running totals, so the last of each counts.
type meter struct {
	scanner
	protocol policy.Protocol
	model    string

	input, output, cacheRead, cacheWrite, thoughts, toolPrompts traffic.Tokens
}

func newMeter(protocol policy.Protocol, events bool) *meter {
	unknown := traffic.Tokens{Unknown: 1}
	m := &meter{protocol: protocol, input: unknown, output: unknown, cacheRead: unknown, cacheWrite: unknown}
	m.scanner = scanner{found: m.note, events: events}
	return m
}

func (m *meter) note(path, value []byte) {
	if string(path) == ".message.usage.output_tokens" {
		return // message_start counts a token or two, which is not the reply's output
	}
	var figure *traffic.Tokens
	switch string(bytes.TrimPrefix(bytes.TrimPrefix(path, []byte(".response")), []byte(".message"))) {
	case ".model", ".modelVersion":
		if len(value) > 0 {
			m.model = notice.EscapeLine(string(value))
		}
		return
	case ".usage.input_tokens", ".usage.prompt_tokens", ".usageMetadata.promptTokenCount":
		figure = &m.input
	case ".usage.output_tokens", ".usage.completion_tokens", ".usageMetadata.candidatesTokenCount":
		figure = &m.output
	case ".usage.cache_read_input_tokens", ".usage.input_tokens_details.cached_tokens",
		".usage.prompt_tokens_details.cached_tokens", ".usageMetadata.cachedContentTokenCount":
		figure = &m.cacheRead
	case ".usage.cache_creation_input_tokens", ".usage.input_tokens_details.cache_write_tokens",
		".usage.prompt_tokens_details.cache_write_tokens":
		figure = &m.cacheWrite
	case ".usageMetadata.thoughtsTokenCount":
		figure = &m.thoughts
	case ".usageMetadata.toolUsePromptTokenCount":
		figure = &m.toolPrompts
	default:
		return
	}
	if count, err := strconv.ParseUint(string(value), 10, 32); err == nil {
		*figure = traffic.Tokens{Sum: int64(count)}
	}
}

// usage puts the figures in one convention, in which no token is counted twice.
func (m *meter) usage() traffic.Usage {
	u := traffic.Usage{Replies: 1, Input: m.input, Output: m.output, CacheRead: m.cacheRead, CacheWrite: m.cacheWrite}
	if m.protocol == policy.Anthropic {
		return u
	}
	// The others count cached tokens as input too, and Gemini keeps thoughts and tools apart.
	u.Input.Sum = max(0, u.Input.Sum-u.CacheRead.Sum-u.CacheWrite.Sum) + m.toolPrompts.Sum
	u.Output.Sum += m.thoughts.Sum
	if m.protocol == policy.Gemini && u.Input.Known() {
		u.CacheRead.Unknown = 0 // Gemini leaves out a figure that is zero
	}
	return u
}
