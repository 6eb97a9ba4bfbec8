package project

func (r *reader) readCode([]string)    {}
func (r *reader) readScripts([]string) {}
