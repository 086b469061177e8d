# The program knows its own options. Where it offers nothing, the shell offers files.
function __quaver_complete
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l program (string replace -r '^~' $HOME -- $words[1])
    set -e words[1]
    $program --complete $words "$typed" 2>/dev/null | string match -e ''
    and return
    set -l parts (string match -r -- '^(--[^=]*=|)(.*)' "$typed")
    printf '%s\n' $parts[2](__fish_complete_path $parts[3])
end
complete -c quaver -f -a '(__quaver_complete)'
