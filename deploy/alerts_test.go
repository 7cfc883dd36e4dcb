//go:build programs

package deploy

import (
	"os/exec"
	"testing"
)

func TestPromtoolAcceptsTheRulesAndTheyFireWhenMeantTo(t *testing.T) {
	for _, args := range [][]string{{"check", "rules", "alerts.yaml"}, {"test", "rules", "testdata/alerts_firing.yaml"}} {
		if out, err := exec.Command("promtool", args...).CombinedOutput(); err != nil {
			t.Errorf("promtool %v: %v\n%s", args, err, out)
		}
	}
}
