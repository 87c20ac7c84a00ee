package dev.hindsight.standin;

import dev.hindsight.standin.sql.Name;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A SQL login. It may read everything until it is denied something, and may never write. */
public final class Login {
    private final String name;
    private final String password;
    private final Set<Name> denied = ConcurrentHashMap.newKeySet();
    private volatile boolean changeTablesDenied;

    Login(String name, String password) {
        this.name = name;
        this.password = password;
    }

    public String name() {
        return name;
    }

    public String password() {
        return password;
    }

    /** Denies a table, view or procedure. Denying a source table hides its capture instances. */
    public Login deny(String object) {
        denied.add(Name.parse(object));
        return this;
    }

    /** Leaves the login with the change functions, as when it has no grant in the cdc schema. */
    public Login denyChangeTables() {
        changeTablesDenied = true;
        return this;
    }

    public boolean mayUse(Name object) {
        boolean needsCdcGrant = object.schema().equals("cdc")
                && !object.object().equals("lsn_time_mapping")
                && !object.object().startsWith("fn_cdc_get_");
        return !denied.contains(object) && !(changeTablesDenied && needsCdcGrant);
    }
}
