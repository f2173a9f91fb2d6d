package catalog

import (
	"path"
	"path/filepath"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
)

// A place is a folder of files in one format. A relative dir is in the project, or built in.
type place struct {
	layer, dir string
	format.Format
}

// places lists where definitions are, strongest first. A project's files replace a built-in
// only once they are trusted, so a cloned repository cannot change what "reviewer" means.
func places(root string) []place {
	var all []place
	layer := func(name, dir string) {
		all = append(all, place{name, path.Join(dir, "agents"), format.CrewAgent()}, place{name, path.Join(dir, "teams"), format.CrewTeam()},
			place{name, path.Join(dir, "workflows"), format.Workflow()}, place{name, path.Join(dir, "workflows"), format.Script()})
	}
	messenger := disk.EnvDir("PI_MESSENGER_DIR", filepath.Join(disk.Home(), ".pi/agent/messenger"))
	layer(teams.User, disk.UserDir())
	all = append(all, place{teams.User, disk.EnvDir("PI_MESSENGER_TEAM_PROFILE_DIR", filepath.Join(messenger, "team-profiles")), format.MessengerProfile()})
	layer(teams.BuiltIn, "builtin")
	all = append(all, place{teams.Project, ".pi/agents", format.CrewAgent()})
	layer(teams.Project, disk.CrewDir(root))
	return append(all, place{teams.Project, disk.MessengerDir + "/crew/agents", format.MessengerAgent()}, place{teams.Project, ".agents", format.CrewAgent()},
		place{teams.User, filepath.Join(disk.UserDir(), "extensions/subagent/agents"), format.CrewAgent()})
}
