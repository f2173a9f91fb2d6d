package catalog

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"pimux/teams"
	"pimux/teams/internal/disk"
	"pimux/teams/internal/fixture"
	"pimux/teams/internal/limit"
	"pimux/teams/memory"
)

func repeat(n int, format string) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestInputPastALimitIsRefusedByName(t *testing.T) {
	crowd := fixture.Files{".pi/teams/t/team.json": "{}"}
	for i := range limit.Members + 1 {
		crowd[fmt.Sprintf(".pi/teams/t/members/m%d.md", i)] = ""
	}
	for want, content := range map[string]fixture.Files{
		"257 members; the limit is 256":               crowd,
		"257 assignments; the limit is 256":           {".pi/teams/t/team.json": `{"assignments": [` + strings.Repeat("{},", limit.Members) + "{}]}"},
		"w.workflow.md:10001: a workflow has at most": {".crew/workflows/w.workflow.md": repeat(teams.MaxSteps+1, "## s%d\n")},
		"x.md:2: skills has 1001 items":               {".pi/agents/x.md": "---\nskills: " + repeat(limit.Items+1, "s%d,") + "\n---\n"},
		"at most 32 options":                          {".crew/teams/c.team.md": "- executor: " + repeat(100, "k%d=v ")},
		"x.md:2: it is not UTF-8":                     {".pi/agents/x.md": "Order a\ncaf\xe9."},
		"w.workflow.md:3: dependOn is not a setting, so the step would start too early": {".crew/workflows/w.workflow.md": "## explorer\n## executor\ndependOn: explorer\n"},
	} {
		report, err := Validate(fixture.Project(t, content), "")
		fixture.OK(t, err)
		fixture.Has(t, strings.Join(report.Errors, "\n"), want)
	}
}

func TestLinksAndGoalsDoNotMultiplyWithoutBound(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".pi/teams/t/big": strings.Repeat("x", limit.FileSize), ".pi/agents/a.md": "", ".pi/teams/t/memory/a.md": "",
		".crew/workflows/w.workflow.md": "## executor\n" + strings.Repeat("{goal}", 1000)})
	_, err := Resolve(root, Request{Workflow: "w", Goal: strings.Repeat("g", 20_000)})
	fixture.Refused(t, err, "limit of 16 MiB")
	for i := range 17 {
		fixture.OK(t, os.Symlink("../teams/t/big", filepath.Join(root, fmt.Sprintf(".pi/agents/%d.md", i))))
		fixture.OK(t, os.Symlink("../big", filepath.Join(root, fmt.Sprintf(".pi/teams/t/memory/%d.md", i))))
	}
	_, err = Resources(root, teams.KindAgent)
	fixture.Refused(t, err, "16 MiB of them")
	_, err = memory.Of(root, "t").Read()
	fixture.Refused(t, err, "limit of 4 MiB")
}

func TestNothingWaitsOnAPipeOrReadsADevice(t *testing.T) {
	root := fixture.Project(t, fixture.Files{".pi/teams/t/team.json": "{}", ".pi/agents/a.md": ""})
	for _, name := range []string{"t/members", "t/memory", "default"} {
		fixture.OK(t, syscall.Mkfifo(filepath.Join(root, disk.TeamsDir, name), 0o600))
	}
	fixture.OK(t, os.Symlink("/dev/zero", filepath.Join(root, ".pi/agents/zero.md")))
	report, err := Validate(root, "")
	fixture.OK(t, err)
	fixture.Has(t, strings.Join(report.Errors, "\n"), "members: not a directory")
	_, err = Update(root, Ref{Kind: teams.KindAgent, Name: "zero"}, Edit{Content: "Text."}, fixture.Noon)
	fixture.Refused(t, err, "zero.md is not a regular file")
}
