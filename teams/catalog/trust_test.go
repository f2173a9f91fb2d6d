package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pimux/teams"
	"pimux/teams/internal/fixture"
	"pimux/teams/trust"
)

// trustAll does what `pimux trust` does, and returns the paths in the project that it showed.
func trustAll(t *testing.T, root string) (paths []string) {
	t.Helper()
	requests, err := TrustRequests(root)
	fixture.OK(t, err)
	for _, r := range requests {
		fixture.OK(t, trust.OfUser().Grant(r.Path, r.Content))
		paths = append(paths, strings.TrimPrefix(r.Path, root+"/"))
	}
	return paths
}

func rewrite(t *testing.T, root, name, text string) {
	t.Helper()
	fixture.OK(t, os.WriteFile(fixture.Locate(root, name), []byte(text), 0o644))
}

func TestAProjectReplacesABuiltInOnceTrusted(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".pi/agents/reviewer.md": "OWN", ".pi/agents/extra.md": "", ".pi/teams/workflows/review.workflow.md": "## only\nrole: reviewer\n",
		"~/.pi/agent/messenger/team-profiles/squad.json": "{}",
	})
	want := func(own bool) {
		t.Helper()
		for _, name := range []string{"", teams.Default, "review", "squad"} {
			team, _ := Load(root, name)
			if name == "" {
				team = &teams.Team{}
			}
			m, err := Role(root, team, "reviewer")
			fixture.OK(t, err)
			said := strings.Contains(fmt.Sprint(m.Warnings, team.Warnings), ".pi/agents/reviewer.md: it is passed over")
			if (m.Prompt == "OWN") != own || said == own || m.Writes() || m.CanRequestRevisions != (name == teams.Default) {
				t.Errorf("in the team %q the reviewer is %+v; want the project's own: %v", name, m, own)
			}
		}
	}
	want(false)
	fixture.Has(t, strings.Join(resolve(t, root, Request{Team: "review"}).Warnings, "\n"), "passed over for the built-in workflow review")
	fixture.Equal(t, trustAll(t, root), []string{".pi/agents/reviewer.md", ".pi/teams/workflows/review.workflow.md"})
	want(true)
	fixture.Equal(t, fixture.Outline(resolve(t, root, Request{Team: "review"}).Steps), "only(reviewer)")
	rewrite(t, root, ".pi/agents/reviewer.md", "OWN\n")
	want(false)

	resolved, err := filepath.EvalSymlinks(root)
	fixture.OK(t, err)
	rewrite(t, root, "~/.pi/agent/trust.json", fmt.Sprintf(`{%q: true}`, filepath.Dir(resolved)))
	want(true)
	rewrite(t, root, "~/.pi/agent/trust.json", fmt.Sprintf(`{%q: true, %q: false}`, filepath.Dir(resolved), resolved))
	want(false)
}

func TestExtensionsThatAProjectSuppliesNeedTrust(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		".pi/agents/own.md": "---\nextensions: ./tool.ts, npm:pi-x, installed\n---\n", ".pi/agents/tool.ts": `import "../../lib/util.js";`, "lib/util.ts": "",
		".pi/teams/t/team.json": "{}", ".pi/teams/t/members/m.md": "---\nextensions:\n  - ext/dir\n---\n", "ext/dir/index.ts": "", "ext/dir/notes.md": "",
		"~/.pi/agent/agents/mine.md": "---\nextensions: ~/mine.ts\n---\n", "~/mine.ts": "",
		"~/.pi/agent/agents/borrows.md": "---\nsubagentOnlyExtensions: scripts/guard.ts\n---\n", "scripts/guard.ts": "",
		".pi/agents/lost.md": "---\nextensions: ./gone.ts\n---\n",
	})
	mine, err := Role(root, nil, "mine")
	fixture.OK(t, err)
	fixture.Equal(t, mine.Extensions, []string{fixture.Locate(root, "~/mine.ts")})
	for name, want := range map[string]string{"own": "own.md:2: its extensions run with", "borrows": "guard.ts is part of an extension", "lost": "lost.md:2: the extension ./gone.ts"} {
		_, err := Role(root, nil, name)
		fixture.Refused(t, err, want)
	}
	_, err = Load(root, "t")
	fixture.Refused(t, err, "m.md:2:", "pimux trust")
	report, err := Validate(root, ".pi/teams/t")
	fixture.OK(t, err)
	fixture.Equal(t, []int{len(report.Errors), len(report.Warnings)}, []int{0, 1})

	fixture.Equal(t, trustAll(t, root), []string{".pi/agents/own.md", ".pi/teams/t/members/m.md", ".pi/agents/tool.ts", "ext/dir/index.ts", "lib/util.ts", "scripts/guard.ts"})
	own, err := Role(root, nil, "own")
	fixture.OK(t, err)
	fixture.Has(t, own.Warnings[0], `"installed" is no path`)
	args, err := TrustedExtensions(root, own.Extensions)
	fixture.OK(t, err)
	fixture.Equal(t, args, []string{filepath.Join(root, ".pi/agents/tool.ts"), "npm:pi-x"})
	rewrite(t, root, "lib/util.ts", "changed")
	_, err = TrustedExtensions(root, own.Extensions)
	fixture.Refused(t, err, "lib/util.ts is part of an extension")
	_, err = Load(root, "t")
	fixture.OK(t, err)
	rewrite(t, root, "ext/dir/new.js", "")
	_, err = Load(root, "t")
	fixture.Refused(t, err, "new.js")
}

func TestAProfilesRoleAddsToTheWorker(t *testing.T) {
	root := fixture.Project(t, fixture.Files{
		"~/.pi/agent/messenger/team-profiles/squad.json": `{"roles": {"dba": {"prompt": "Mind the locks.", "model": "inherit"}}}`,
		".pi/messenger/crew/agents/crew-worker.md":       "---\nmodel: acme/small\ndisallowed_tools: bash\n---\nCommit as you go.",
	})
	team, err := Load(root, "squad")
	fixture.OK(t, err)
	dba := team.Members[0]
	fixture.Equal(t, []string{dba.Prompt, dba.Model}, []string{"Commit as you go.\n\nMind the locks.", ""})
	fixture.Lacks(t, fmt.Sprint(dba.Tools), "bash")
}

func TestASingleAgentKeepsWhatIsDenied(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".pi/agents/a.md": "---\ndisallowed_tools: write, edit\n---\n", ".pi/teams/workflows/w.workflow.md": "## a\n"})
	members := resolve(t, root, Request{Workflow: "w", Single: true}).Team.Members
	fixture.Equal(t, members[1].Tools, []string{"read", "bash", "grep", "find", "ls"})
}

func TestAnotherToolsSettingsAreMentionedUntilImported(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".pi/messenger/crew/config.json": `{"concurrency": {"workers": 1}}`, ".pi/pi-messenger.json": `{"autoRegister": true}`})
	fixture.Equal(t, len(UnreadSettings(root)), 2)
	rewrite(t, root, ".pi/pimux.toml", "")
	fixture.Has(t, strings.Join(UnreadSettings(root), "\n"), ".pi/messenger/crew/config.json: these settings of pi-messenger", "init --import")
	rewrite(t, root, ".pi/pimux.toml", "[team]\nconcurrency = 1\n")
	fixture.Equal(t, UnreadSettings(root), nil)
}
