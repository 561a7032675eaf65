package main

import (
	"os"
	"testing"
)

func TestTheReferenceIsCurrent(t *testing.T) {
	want, err := render("markdown")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile("../../../docs/reference.md"); err != nil || string(got) != want {
		t.Errorf("docs/reference.md is not what the parser describes (%v); run make manual", err)
	}
}
