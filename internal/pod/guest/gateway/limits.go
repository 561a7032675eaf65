package gateway

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/git-omh/git-omh/internal/notice"
	"github.com/git-omh/git-omh/internal/pod/traffic"
)

// withinLimits holds a request for a model against the session's limits, and answers it if it is refused.
// Only under a budget is the request read first, for the model's name.
func (g *gateway) withinLimits(w http.ResponseWriter, r *http.Request, x *relay, limits traffic.Limits) bool {
	used, err := g.log.Used()
	if err == nil && limits.Budget > 0 {
		x.asked, x.requestSize, err = askedModel(r)
	}
	if err != nil {
		writeError(w, http.StatusBadRequest, x.route.Protocol, "the session's limits can't be checked: "+err.Error())
		return false
	}
	stop := limits.Judge(used, x.asked)
	if stop == nil {
		return true
	}
	g.log.Add(traffic.Entry{Route: x.route.Name, Refused: true, Limit: stop.Limit, Reason: stop.Text()})
	g.tellSupervisor(*stop)
	// A harness would answer 401 or 403 with a login of its own, and 429 by waiting to try again.
	writeError(w, http.StatusBadRequest, x.route.Protocol, stop.Text())
	return false
}

// modelInPath finds the model where the API has it in the path: /models/NAME:verb or /model/NAME/verb.
var modelInPath = regexp.MustCompile(`/models/([^/]+):\w+$|/model/([^/]+)/[\w-]+$`)

// askedModel leaves the request's body to be read again. The name is empty if it can't be found.
func askedModel(r *http.Request) (name string, size int, err error) {
	start, err := io.ReadAll(io.LimitReader(r.Body, largestResent))
	if err != nil {
		return "", 0, fmt.Errorf("read the request: %w", err)
	}
	r.Body = io.NopCloser(io.MultiReader(bytes.NewReader(start), r.Body))
	find := scanner{found: func(path, value []byte) {
		if string(path) == ".model" {
			name = string(value)
		}
	}}
	find.scan(start)
	if match := modelInPath.FindStringSubmatch(r.URL.EscapedPath()); match != nil {
		name, _ = url.PathUnescape(match[1] + match[2]) // EscapedPath is always well formed
	}
	return notice.EscapeLine(name[:min(len(name), scanToken)]), len(start), nil
}

// tellSupervisor lets the supervisor end a headless run, whatever its harness makes of the refusal.
func (g *gateway) tellSupervisor(stop traffic.Stop) {
	g.mu.Lock()
	lifeline := g.lifeline
	if lifeline == nil {
		g.untold = &stop
	}
	g.mu.Unlock()
	if lifeline != nil {
		_ = lifeline.SetWriteDeadline(time.Now().Add(time.Second))
		_ = json.NewEncoder(lifeline).Encode(stop) // the refusal holds without it
	}
}

// The bytes that are taken for a token, in a request or a whole reply, and in a stream with its framing.
const (
	bytesPerToken         = 4
	streamedBytesPerToken = 16
)

// guess stands in for the figures that a reply didn't give, so that a budget never takes it for free.
func (x *relay) guess(reported traffic.Usage) traffic.Usage {
	var guessed traffic.Usage
	if !reported.Input.Known() {
		guessed.Input.Sum = int64(x.requestSize / bytesPerToken)
	}
	switch {
	case reported.Output.Known():
	case x.events:
		guessed.Output.Sum = int64(x.replySize / streamedBytesPerToken)
	default:
		guessed.Output.Sum = int64(x.replySize / bytesPerToken)
	}
	return guessed
}
