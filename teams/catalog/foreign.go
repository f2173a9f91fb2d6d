package catalog

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/tidwall/gjson"

	"pimux/teams"
	"pimux/teams/format"
	"pimux/teams/internal/disk"
)

// ForeignSettings translates the settings of pi-crew and pi-messenger, strongest first, and names
// those that have no counterpart. With an error it still returns those of the other files.
func ForeignSettings(root string) (settings []format.ForeignSetting, skipped []string, err error) {
	c := newCatalog(root)
	pi := filepath.Join(disk.Home(), ".pi/agent")
	userKeys := map[string]bool{} // to pi-crew the user's file beats the project's
	for _, source := range []struct {
		name string
		kind format.SettingsKind
	}{
		{filepath.Join(disk.UserDir(), "pi-crew.json"), format.CrewSettings},
		{filepath.Join(disk.UserDir(), "extensions/pi-crew/config.json"), format.CrewSettings},
		{path.Join(disk.CrewDir(root), "config.json"), format.CrewSettings},
		{".pi/pi-crew.json", format.CrewSettings},
		{filepath.Join(pi, "pi-messenger.json"), format.MessengerUserSettings},
		{filepath.Join(pi, "settings.json"), format.PiSettings},
		{".pi/pi-messenger.json", format.MessengerSettings},
		{disk.MessengerDir + "/crew/config.json", format.MessengerCrewSettings},
	} {
		data, readErr := c.readSource(source.name)
		if readErr != nil {
			if !errors.Is(readErr, fs.ErrNotExist) {
				err = errors.Join(err, readErr)
			}
			continue
		}
		found, left, readErr := format.TranslateSettings(source.kind, source.name, data)
		err = errors.Join(err, readErr)
		crew := source.kind == format.CrewSettings
		for _, s := range found {
			if crew && s.Project && userKeys[s.Key] {
				skipped = append(skipped, s.From+": your own setting counts")
				continue
			}
			if crew && !s.Project {
				userKeys[s.Key] = true
			}
			settings = append(settings, s)
		}
		skipped = append(skipped, left...)
	}
	const active = disk.MessengerDir + "/team/team.json"
	text, _ := format.ReadInside(root, active) // without it there are only no labels to take over
	if d := c.find(teams.KindTeam, gjson.Get(text, "profile").Str); d != nil && d.Team.RiskLabels != nil {
		settings = append(settings, format.ForeignSetting{Key: "team.risk_labels", List: d.Team.RiskLabels, From: d.Source, Project: true})
	}
	return settings, skipped, err
}
