# shellcheck shell=bash
# The environment of the Python tools.

# shellcheck source=tools/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

# Puts clwhy-plot and its siblings on the PATH. They run the checkout's own source.
need_python_tools() {
  local environment=$root/.venv
  if ! cmp -s "$root/pyproject.toml" "$environment/pyproject.toml"; then
    echo "Setting up $environment" >&2
    python3 -c 'import ensurepip' 2>/dev/null || need_packages python3-venv
    python3 -m venv "$environment"
    "$environment/bin/pip" install --quiet --disable-pip-version-check --editable "$root" >&2
    cp "$root/pyproject.toml" "$environment"
  fi
  PATH=$environment/bin:$PATH
}
