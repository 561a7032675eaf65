package gateway

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/policy"
)

const signature = "omh gateway: "

// errorJSON spells a failure as the provider would, so that a harness prints it.
func errorJSON(protocol policy.Protocol, status int, message string) string {
	text, _ := json.Marshal(signature + message) // a string always encodes
	if protocol == policy.Gemini {
		return fmt.Sprintf(`{"error":{"code":%d,"message":%s}}`, status, text)
	}
	return fmt.Sprintf(`{"type":"error","error":{"type":"api_error","message":%s}}`, text)
}

func writeError(w http.ResponseWriter, status int, protocol policy.Protocol, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprintln(w, errorJSON(protocol, status, message))
}

// errorEvent ends a stream with a failure. Its leading blank line closes an
// event that was cut short.
func errorEvent(protocol policy.Protocol, message string) string {
	data := errorJSON(protocol, http.StatusBadGateway, message)
	switch protocol {
	case policy.Anthropic:
		return "\n\nevent: error\ndata: " + data + "\n\n"
	case policy.OpenAI:
		// The Responses API has its error under "response", and chat completions at the top.
		text, _ := json.Marshal(signature + message)
		return fmt.Sprintf("\n\nevent: response.failed\n"+
			`data: {"type":"response.failed","error":%[1]s,"response":{"status":"failed","error":%[1]s}}`+"\n\n",
			`{"code":"server_error","message":`+string(text)+`}`)
	}
	// Gemini's clients look for an error as bare JSON, and pass over one in an event.
	return "\n\n" + data + "\n"
}

// decline answers a proxy request with the reason in its status line as well as
// its body, since most clients show only that line of a failed CONNECT.
func decline(w http.ResponseWriter, status int, cause error) {
	var refused *policy.Refusal
	if errors.As(cause, &refused) {
		status = http.StatusForbidden
	}
	text := signature + notice.EscapeLine(cause.Error())
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, text, status)
		return
	}
	defer conn.Close()
	fmt.Fprintf(conn, "HTTP/1.1 %d %s\r\nContent-Type: text/plain; charset=utf-8\r\n"+
		"Content-Length: %d\r\nConnection: close\r\n\r\n%[2]s\n",
		status, text, len(text)+1)
	// Closing with a request's body unread would reset the connection, and lose the answer.
	_ = closeWrite(conn)
	_ = conn.SetReadDeadline(time.Now().Add(time.Second))
	_, _ = io.Copy(io.Discard, conn)
}
