package gateway

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/git-omh/git-omh/internal/doctor/scripted"
	"github.com/git-omh/git-omh/internal/pod/client"
	"github.com/git-omh/git-omh/internal/pod/policy"
	"github.com/git-omh/git-omh/internal/pod/traffic"
	"github.com/git-omh/git-omh/internal/pod/unixsock"
)

// centAnOutputToken makes each of the scripted model's replies cost 0.20.
var centAnOutputToken = traffic.Price{Input: new(0.0), Output: new(1e4), CacheRead: new(0.0), CacheWrite: new(0.0)}

func (r *rig) limit(protocol policy.Protocol, limits traffic.Limits) {
	pushed := modelPolicy(protocol, "http://model.test")
	pushed.Limits = limits
	r.push(pushed)
}

// askUntilRefused returns how many requests were served, and the refusal.
func (r *rig) askUntilRefused(call modelCall) (served int, refusal answer) {
	for ; served < 10; served++ {
		if refusal = r.ask("POST /route/m"+call.path, call.body); refusal.code != http.StatusOK {
			break
		}
	}
	return served, refusal
}

func TestTheRequestAfterALimitIsRefused(t *testing.T) {
	for _, call := range append(modelCalls(true), modelCalls(false)...) {
		r := scriptedRig(t, call.protocol, scripted.Say("hello"))
		lifeline := r.socket(policy.LifelineSocket)
		defer lifeline.Close()
		r.limit(call.protocol, traffic.Limits{Budget: 0.6, Prices: traffic.Prices{"mini": centAnOutputToken}})
		served, refusal := r.askUntilRefused(call)
		if served != 3 || refusal.code != http.StatusBadRequest {
			t.Errorf("%+v: served %d, then %+v", call, served, refusal)
		}
		wantIn(t, refusal.body, "has cost about 0.6000, and its budget is 0.6", "--budget")
		var told traffic.Stop
		must(t, json.NewDecoder(lifeline).Decode(&told))
		if log := r.log(); told.Limit != traffic.BudgetLimit || log[3].Limit != told.Limit || len(log.Refused()) > 0 {
			t.Errorf("told %+v, logged %+v", told, log)
		}

		// What was used counts towards a later limit too.
		r.limit(call.protocol, traffic.Limits{Tokens: r.log().Usage().Total() + 1})
		if served, refusal = r.askUntilRefused(call); served != 1 {
			t.Errorf("%+v: served %d under a limit on tokens", call, served)
		}
		wantIn(t, refusal.body, "tokens, and its limit is")
	}
}

func TestASupervisorThatConnectsLateHearsOfTheLimit(t *testing.T) {
	call := modelCalls(true)[0]
	r := scriptedRig(t, call.protocol, scripted.Say("hello"))
	r.limit(call.protocol, traffic.Limits{Budget: 0.1, Prices: traffic.Prices{"mini": centAnOutputToken}})
	r.askUntilRefused(call)

	lifeline := r.socket(policy.LifelineSocket)
	defer lifeline.Close()
	var told traffic.Stop
	must(t, json.NewDecoder(lifeline).Decode(&told))
	if told.Limit != traffic.BudgetLimit {
		t.Errorf("told %+v", told)
	}
}

func TestAModelWithNoPriceIsNeverFree(t *testing.T) {
	call := modelCalls(true)[0]
	for _, c := range []struct {
		prices traffic.Prices
		served int
		key    string
	}{
		{traffic.Prices{"other": centAnOutputToken}, 0, `prices.\"mini\".input`},
		{traffic.Prices{"mini": {Input: new(1.0)}}, 0, `prices.\"mini\".output`},
		{traffic.Prices{"mini": {Input: new(1.0), Output: new(1.0), CacheRead: new(1.0)}}, 1, `prices.\"mini\".cache_write`},
	} {
		r := scriptedRig(t, call.protocol, scripted.Say("hello"))
		r.limit(call.protocol, traffic.Limits{Budget: 100, Prices: c.prices})
		served, refusal := r.askUntilRefused(call)
		if served != c.served || c.served == 0 && len(r.questions()) > 0 {
			t.Errorf("%s: served %d, after %v", c.key, served, r.questions())
		}
		wantIn(t, refusal.body, c.key)
	}
}

func TestABudgetCountsWhatRepliesLeaveOut(t *testing.T) {
	for name, c := range map[string]struct {
		reply  string
		served int
	}{
		"another name": {`{"model":"mini-0101","usage":{"input_tokens":1,"output_tokens":50}}`, 2},
		"a dearer one": {`{"model":"dear","usage":{"input_tokens":1,"output_tokens":50}}`, 1},
		"no name":      {`{"usage":{"input_tokens":1,"output_tokens":25}}`, 4},
		"no usage":     {`{"text":"` + strings.Repeat("word", 40) + `"}`, 3},
	} {
		r := newRig(t)
		r.serve("model.test:80", func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(c.reply)) })
		prices := traffic.Prices{"mini": centAnOutputToken, "dear": {Input: new(0.0), Output: new(2e4)}}
		r.limit(policy.Anthropic, traffic.Limits{Budget: 1, Prices: prices})
		if served, refusal := r.askUntilRefused(modelCalls(false)[0]); served != c.served {
			t.Errorf("%s: served %d, then %+v", name, served, refusal)
		}
	}
}

func TestLimitsOutlastAGatewayAndARejoin(t *testing.T) {
	call := modelCalls(true)[0]
	first := scriptedRig(t, call.protocol, scripted.Say("hello"))
	first.ask("POST /route/m"+call.path, call.body)
	second := scriptedRig(t, call.protocol, scripted.Say("hello"), func(g *gateway) {
		var err error
		g.log, err = traffic.OpenWriter(filepath.Join(first.dir, "log"), traffic.Limit)
		must(t, err)
	})
	second.limit(call.protocol, traffic.Limits{Tokens: first.log().Usage().Total()})
	control := client.Gateway{Dial: unixsock.Dialer(filepath.Join(second.dir, policy.ControlSocket))}
	_, err := control.PushKeepingRoutes(context.Background(), policy.Policy{})
	must(t, err)
	must(t, control.Allow(context.Background(), []string{"example.test"}))
	if served, _ := second.askUntilRefused(call); served != 0 {
		t.Errorf("served %d", served)
	}
}

func TestTheAskedModelIsFound(t *testing.T) {
	for _, c := range [][3]string{
		{"/v1/messages", `{"messages":[{"model":"inner"}],"tools":{"model":"inner"},"model":"outer"}`, "outer"},
		{"/v1beta/models/flash-2.5:streamGenerateContent", `{"model":"ignored"}`, "flash-2.5"},
		{"/model/us.maker.big-v1%3A0/invoke-with-response-stream", `{}`, "us.maker.big-v1:0"},
		{"/publishers/maker/models/big@2025:streamRawPredict", `{}`, "big@2025"},
		{"/responses", "\x28\xb5\x2f\xfd", ""},
	} {
		got, size, err := askedModel(httptest.NewRequest(http.MethodPost, c[0], strings.NewReader(c[1])))
		if got != c[2] || size != len(c[1]) || err != nil {
			t.Errorf("%s: %q of %d bytes, %v", c[0], got, size, err)
		}
	}
}
