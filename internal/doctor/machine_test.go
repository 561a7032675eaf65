package doctor

import (
	"os/user"
	"testing"
	"testing/fstest"
)

func TestLingeringIsCheckedOnlyUnderSystemd(t *testing.T) {
	me, err := user.Current()
	if err != nil {
		t.Fatal(err)
	}
	root := fstest.MapFS{}
	if checks := checkLingering(root); checks != nil {
		t.Errorf("with no systemd: %v", checks)
	}
	root["run/systemd/system"] = &fstest.MapFile{}
	if checks := checkLingering(root); checks[0].Status != Warning || checks[0].Fix != "loginctl enable-linger" {
		t.Errorf("with lingering off: %v", checks)
	}
	root["var/lib/systemd/linger/"+me.Username] = &fstest.MapFile{}
	if checks := checkLingering(root); checks[0].Status != OK {
		t.Errorf("with lingering on: %v", checks)
	}
}
