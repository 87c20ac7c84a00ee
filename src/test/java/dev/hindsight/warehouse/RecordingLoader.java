package dev.hindsight.warehouse;

import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Loads the class path afresh, as a new process would, and lists the classes that it needed besides the JDK's. */
final class RecordingLoader extends URLClassLoader {
    private final List<String> loaded = new ArrayList<>();

    RecordingLoader() throws MalformedURLException {
        super(new URL[0], getPlatformClassLoader());
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            addURL(new File(entry).toURI().toURL());
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        loaded.add(name);
        return super.findClass(name);
    }

    List<String> loaded() {
        return loaded;
    }
}
