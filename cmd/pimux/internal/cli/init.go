package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
	"pimux/sessions/pi"
	"pimux/teams/catalog"
)

const starterSettings = `# This project's settings for pimux. ` + "`pimux config`" + ` lists them all.
# One that runs a program, lifts a limit or switches off an approval counts after ` + "`pimux trust`" + `.
`

func (c *cli) initProject(_ context.Context, args api.InitArgs) error {
	if args.Import && caller() != api.Person {
		return errors.New("only the user can import settings: ask them to run `pimux init --import`")
	}
	root := c.project.Root
	result := api.Initialized{Path: filepath.Join(root, ".pi/teams"), Written: []string{}, Imported: []api.Imported{}, Skipped: []string{}}
	if err := os.MkdirAll(result.Path, 0o755); err != nil {
		return err
	}
	if _, missing := os.Lstat(filepath.Join(root, projectSettings)); missing != nil {
		if err := os.WriteFile(filepath.Join(root, projectSettings), []byte(starterSettings), 0o644); err != nil {
			return err
		}
		result.Written = append(result.Written, projectSettings)
	}
	var err error
	if args.CopyBuiltIns {
		var copies []string
		copies, err = catalog.CopyBuiltIns(root)
		result.Written = append(result.Written, copies...)
	}
	if args.Types && err == nil {
		err = writeScriptTypes(root, &result)
	}
	if args.Import && err == nil {
		err = importSettings(root, &result)
	}
	return errors.Join(c.print(result), err)
}

func writeScriptTypes(root string, result *api.Initialized) error {
	path := catalog.ScriptTypesPath(root)
	types, err := pi.ScriptTypes()
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o755)
	}
	if err == nil {
		err = renameio.WriteFile(path, types, 0o644)
	}
	if err == nil {
		result.Written = append(result.Written, strings.TrimPrefix(path, root+"/"))
	}
	return err
}

const projectSettings = ".pi/pimux.toml"

// importSettings takes over what pi-crew's and pi-messenger's files say. The user's go to the user's
// config, and a project's only to the project's file, where the rules of trust apply.
func importSettings(root string, result *api.Initialized) error {
	settings, skipped, broken := catalog.ForeignSettings(root)
	for _, s := range settings {
		text, file, project := s.Value, config.UserFile(), ""
		if s.List != nil {
			text = config.Literal(s.List)
		}
		if s.Project {
			file, project = projectSettings, root
		}
		if err := config.Add(project, s.Key, text); err != nil {
			skipped = append(skipped, fmt.Sprintf("%s: %v", s.From, err))
		} else {
			result.Imported = append(result.Imported, api.Imported{Key: s.Key, Value: text, From: s.From, Path: file})
		}
	}
	_, problems := config.Load(root)
	for _, p := range problems {
		if p.Untrusted && slices.ContainsFunc(result.Imported, func(i api.Imported) bool { return strings.HasPrefix(p.Message, i.Key) }) {
			skipped = append(skipped, "for now "+p.Error())
		}
	}
	result.Skipped = append(result.Skipped, skipped...)
	if len(settings)+len(skipped) == 0 && broken == nil {
		result.Skipped = []string{"the import: there are no settings of pi-crew or pi-messenger"}
	}
	return api.BadInput(broken)
}
