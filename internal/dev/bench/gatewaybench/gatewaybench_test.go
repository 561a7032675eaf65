package gatewaybench

import (
	"os"
	"testing"

	"github.com/git-omh/git-omh/internal/dev/bench/measure"
	"github.com/git-omh/git-omh/internal/pod/guest/gateway"
)

// TestMain lets the test binary stand in for omh.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "guest" {
		os.Exit(gateway.Main(os.Args[3:]))
	}
	m.Run()
}

func TestEveryRowIsMeasured(t *testing.T) {
	binary, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	rows, err := Run(t.Context(), binary)
	if err != nil || len(rows) != 3 {
		t.Fatalf("%+v, %v", rows, err)
	}
	for _, row := range rows {
		if row.Got <= 0 {
			t.Errorf("%+v", row)
		}
	}
	_ = measure.Print(t.Output(), rows)
}
