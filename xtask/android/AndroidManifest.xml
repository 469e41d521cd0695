<?xml version="1.0" encoding="utf-8"?>
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="rs.mgl.renderer">
    <uses-sdk android:minSdkVersion="26" android:targetSdkVersion="34" />
    <!-- Launchers load the library from this app's folder, so it must be extracted. -->
    <application android:label="mgl" android:hasCode="false" android:extractNativeLibs="true">
        <!-- Launchers see only the apps that have a main activity. -->
        <activity android:name="android.app.Activity" android:exported="true">
            <intent-filter>
                <action android:name="android.intent.action.MAIN" />
                <category android:name="android.intent.category.LAUNCHER" />
            </intent-filter>
        </activity>
        <meta-data android:name="fclPlugin" android:value="true" />
        <meta-data android:name="des" android:value="mgl (OpenGL 4.6)" />
        <meta-data android:name="renderer" android:value="mgl:libmgl.so:/libmgl.so" />
        <meta-data android:name="pojavEnv" android:value="LIBGL_ES=3:POJAV_RENDERER=opengles3" />
        <meta-data android:name="boatEnv" android:value="LIBGL_ES=3:POJAV_RENDERER=opengles3" />
    </application>
</manifest>
