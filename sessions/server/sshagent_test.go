package server

import (
	"os"
	"path/filepath"
	"testing"

	"pimux/sessions/api"
)

func TestSSHAgentLinksFollowThePerson(t *testing.T) {
	dir := t.TempDir()
	agents := &sshAgents{prefix: filepath.Join(dir, "link-")}
	login := func(name string) []string {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600); err != nil {
			t.Fatal(err)
		}
		return []string{envSSHAgent + "=" + filepath.Join(dir, name)}
	}
	want := func(env []string, name string) {
		t.Helper()
		if got, _ := os.ReadFile(api.Getenv(env, envSSHAgent)); string(got) != name {
			t.Errorf("the agent is %q, not %q", got, name)
		}
	}
	lead, deploy := agents.Link(login("desk")), agents.Link(login("deploy"))
	agents.Attach(login("desk"))
	detach := agents.Attach(login("laptop"))
	want(lead, "laptop")
	want(agents.Link(lead), "laptop")
	want(deploy, "deploy")

	if err := os.Remove(filepath.Join(dir, "deploy")); err != nil {
		t.Fatal(err)
	}
	detach()
	want(lead, "desk")
	want(deploy, "desk")
	agents.Close()
	want(lead, "")
}
