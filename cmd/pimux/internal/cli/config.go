package cli

import (
	"context"
	"fmt"
	"os"
	"reflect"

	"github.com/BurntSushi/toml"

	"pimux/cmd/pimux/internal/config"
	"pimux/sessions/api"
)

// loadConfig returns the settings, and says on standard error what was ignored.
func (c *cli) loadConfig() (settings config.Config, sound bool) {
	settings, problems := config.Load(c.project.Root)
	for _, p := range problems {
		fmt.Fprintln(os.Stderr, "pimux:", printable(p.Error()))
	}
	return settings, len(problems) == 0
}

func (c *cli) configShow(context.Context, api.None) error {
	settings, sound := c.loadConfig()
	if err := c.printSetting(settings.Tree()); err != nil || sound {
		return err
	}
	return exitStatus(api.CodeInput)
}

func (c *cli) configGet(_ context.Context, args api.ConfigGetArgs) error {
	settings, _ := c.loadConfig()
	value, err := settings.Get(args.Key)
	if err != nil {
		return api.BadInput(err)
	}
	return c.printSetting(value)
}

func (c *cli) configSet(_ context.Context, args api.ConfigSetArgs) error {
	if err := config.Set(args.Key, args.Value); err != nil {
		return mistake(err)
	}
	mine, _ := config.Load("")
	effective, _ := c.loadConfig()
	set, _ := mine.Get(args.Key) // Set has checked the key
	if value, _ := effective.Get(args.Key); !reflect.DeepEqual(value, set) {
		fmt.Fprintf(os.Stderr, "pimux: in this project, .pi/pimux.toml makes %s %v\n", args.Key, value)
	}
	if c.json {
		return c.print(api.ConfigFile{Path: config.UserFile()})
	}
	_, err := fmt.Println(printable(fmt.Sprintf("%s is now %v in %s", args.Key, set, config.UserFile())))
	return err
}

func (c *cli) printSetting(value any) error {
	if c.json {
		return c.print(value)
	}
	if table, ok := value.(map[string]any); ok {
		encoder := toml.NewEncoder(os.Stdout)
		encoder.Indent = ""
		return encoder.Encode(table)
	}
	if _, list := value.([]string); list {
		value = config.Literal(value)
	}
	_, err := fmt.Println(printable(fmt.Sprint(value)))
	return err
}
