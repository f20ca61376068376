import { join, resolve } from "node:path";
import { stampOf, statOf } from "../../common/disk.ts";
import { checkoutAt } from "../../common/git.ts";
import { userHome } from "../../common/home.ts";
import { selfAndAncestors } from "../../common/paths.ts";
import { gitList } from "../git.ts";
import { readSource } from "../text.ts";
import { Ignores, ignoreRulesOf, rulesIn } from "./ignores.ts";

/** No rule names it, so only a rule against everything ignores it. */
const ANY_FILE = "any-file.of-any-kind";

const gitConfigFolder = (): string => join(process.env.XDG_CONFIG_HOME || join(userHome(), ".config"), "git");

/** The ignore rules that git applies to a project from outside it: the user's own, and those of the folders above. */
export class OuterRules {
  ignores: Ignores | undefined;
  private users = "";
  private text = "";
  private configured = { stamp: "", file: "" };

  constructor(private readonly root: string) {}

  /** Says whether they have changed. `thorough` also finds a change in a file that git's config includes. */
  async refresh(thorough: boolean): Promise<boolean> {
    const folders = [...selfAndAncestors(this.root)];
    const top = folders.findIndex(checkoutAt);
    const above = folders.slice(0, top + 1).reverse();
    let ignores = above[0] ? new Ignores(above[0], await this.usersRules(above[0], thorough)) : undefined;
    this.users = ignores?.rules ?? "";
    let text = this.users;
    for (const [index, folder] of above.slice(0, -1).entries()) {
      ignores = new Ignores(folder, ignoreRulesOf(folder, readSource), ignores);
      text += `\0${ignores.rules}`;
      const inner = above[index + 1];
      if (!ignores.ignores(`${inner}/`) && !ignores.ignores(`${inner}/${ANY_FILE}`)) continue;
      // Rules that ignore the whole project are not meant for it, as in a home folder whose dotfiles are kept in git.
      [ignores, text] = [undefined, ""];
      break;
    }
    if (text === this.text) return false;
    [this.ignores, this.text] = [ignores, text];
    return true;
  }

  /** For a submodule or a nested clone, to which the rules of the checkout around it do not apply. */
  forCheckout(folder: string): Ignores {
    return new Ignores(folder, this.users);
  }

  private async usersRules(top: string, thorough: boolean): Promise<string> {
    const configs = [join(userHome(), ".gitconfig"), join(gitConfigFolder(), "config"), join(top, ".git", "config")];
    const stamp = configs.map((file) => stampOf(statOf(file))).join();
    if (thorough || stamp !== this.configured.stamp) {
      const [named] = await gitList(top, ["config", "-z", "--path", "core.excludesFile"]).catch(() => []);
      this.configured = { stamp, file: resolve(top, named ?? join(gitConfigFolder(), "ignore")) };
    }
    return rulesIn([this.configured.file], readSource);
  }
}
