package gateway

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/pod/policy"
)

func sampleReplies() []struct {
	protocol    policy.Protocol
	reply, want string
} {
	return []struct {
		protocol    policy.Protocol
		reply, want string
	}{
		{
			policy.Anthropic,
			`{"content":[{"input":{"model":"no","usage":{"input_tokens":9}}}],"model":"a","usage":{"input_tokens":1,
			"cache_creation":{"ephemeral_5m_input_tokens":9},"output_tokens":2,"cache_read_input_tokens":null}}`,
			"a 1 2 unknown unknown",
		},
		{
			policy.Anthropic,
			"data: {\"cut\":\"short\r\n\r\n: comment {\r\n\r\ndata: {\"usage\":\r\ndata: {\"output_tokens\":2}}\r\n\r\n",
			" unknown 2 unknown unknown",
		},
		{policy.OpenAI, `data: {"model":"o","choices":[{"delta":{"content":"\\\"}]\\"}}],"usage":null}` + "\n\n" +
			`data: {"model":"","usage":{"prompt_tokens":10,"completion_tokens":2,"prompt_tokens_details":{"cached_tokens":4}}}` + "\n\ndata: [DONE]\n\n",
			"o 6 2 4 unknown"},
		{
			policy.OpenAI,
			`{"usage":{"input_tokens":10,"input_tokens_details":{"cached_tokens":4,"cache_write_tokens":5},"output_tokens":0}}`,
			" 1 0 4 5",
		},
		{
			policy.OpenAI, `{"usage":{"input_tokens":-1,"output_tokens":99999999999999999999}}`,
			" unknown unknown unknown unknown",
		},
		{policy.Gemini, `[{"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":1}},{"modelVersion":"g",
			"usageMetadata":{"promptTokenCount":10,"candidatesTokenCount":2,"thoughtsTokenCount":30,"toolUsePromptTokenCount":5}}]`, "g 15 32 0 unknown"},
		{policy.Gemini, `<html>`, " unknown unknown unknown unknown"},
	}
}

func metered(protocol policy.Protocol, pieces ...string) (*meter, string) {
	m := newMeter(protocol, strings.HasPrefix(strings.Join(pieces, ""), "data:"))
	for _, piece := range pieces {
		m.scan([]byte(piece))
	}
	u := m.usage()
	return m, fmt.Sprintf("%s %s %s %s %s", m.model, u.Input, u.Output, u.CacheRead, u.CacheWrite)
}

func TestMeterReadsTheProvidersShapes(t *testing.T) {
	for _, sample := range sampleReplies() {
		if _, got := metered(sample.protocol, sample.reply); got != sample.want {
			t.Errorf("%s\n got %q\nwant %q", sample.reply, got, sample.want)
		}
	}
}

func FuzzMeter(f *testing.F) {
	for i, sample := range sampleReplies() {
		f.Add(string(sample.protocol), sample.reply, uint(i*13))
	}
	f.Add("openai", strings.Repeat(`{"`+strings.Repeat("k", 5000)+`":`, 20), uint(7))
	f.Fuzz(func(t *testing.T, protocol, reply string, cut uint) {
		cut %= uint(len(reply) + 1)
		_, whole := metered(policy.Protocol(protocol), reply)
		m, split := metered(policy.Protocol(protocol), reply[:cut], reply[cut:])
		if split != whole {
			t.Errorf("whole %q, split %q", whole, split)
		}
		if held := cap(m.path) + cap(m.token) + cap(m.objects); held > 4096 || m.usage().Total() < 0 {
			t.Errorf("the meter holds %d bytes, and counts %+v", held, m.usage())
		}
	})
}
