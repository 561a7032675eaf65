package notekey

import (
	"strings"
	"testing"
)

func TestConfigFaultsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"\nexpiry = 'soon'":                     `m:2: "soon" is not an expiry`,
		"\nexpiry = '99999999w'":                `m:2: "99999999w" is not an expiry`,
		"\nexpiry = 30":                         "m:2: a value of the wrong type",
		"[[keys]]\ntemplate = '../{x}'":         `m:2: "../{x}" is not a key template`,
		"[[keys]]\ntemplate = 'a/{x'":           `m:2: "a/{x" is not a key template`,
		"[[keys]]\ndescription = 'no template'": `m: "" is not a key template`,
		"version = 2":                           "m: has version 2",
		"\n[[keys":                              "m:2: ",
	} {
		if _, _, err := ParseConfig(text, "m"); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", text, err, want)
		}
	}
}

func TestAnUnknownKeyIsANotice(t *testing.T) {
	config, notices, err := ParseConfig("expiry = '2w'\n[[keys]]\ntemplate = 'bug-{id}'\nexpires = '1d'\n", "m")
	if err != nil {
		t.Fatal(err)
	}
	if len(notices) != 1 || notices[0].Text != `m:4: unknown key "expires"` ||
		notices[0].Hint != "did you mean expiry?" {
		t.Errorf("got %v", notices)
	}
	if age, allowed := config.Lifetime("bug-12"); age != 14*day || !allowed {
		t.Errorf("got %v, %v", age, allowed)
	}
}
