import java.nio.ByteBuffer;
import org.lwjgl.BufferUtils;
import org.lwjgl.opengl.Display;
import org.lwjgl.opengl.DisplayMode;
import org.lwjgl.opengl.GL11;
import org.lwjgl.opengl.GLContext;

/** Draws through Minecraft's own binding as old Minecraft does: a textured quad, from a display list. */
public final class Lwjgl {
    public static void main(String[] arguments) throws Exception {
        Display.setDisplayMode(new DisplayMode(64, 64));
        Display.create();
        System.out.println("GL_RENDERER: " + GL11.glGetString(GL11.GL_RENDERER));
        // LWJGL says no to a version if one of its functions is missing.
        System.out.println("OpenGL 4.5: " + GLContext.getCapabilities().OpenGL45);

        ByteBuffer pixel = BufferUtils.createByteBuffer(4).putInt(0, -1).put(0, (byte) 0x40);
        GL11.glBindTexture(GL11.GL_TEXTURE_2D, GL11.glGenTextures());
        GL11.glTexImage2D(GL11.GL_TEXTURE_2D, 0, GL11.GL_RGBA, 1, 1, 0, GL11.GL_RGBA, GL11.GL_UNSIGNED_BYTE, pixel);
        int list = GL11.glGenLists(1);
        GL11.glNewList(list, GL11.GL_COMPILE);
        GL11.glEnable(GL11.GL_TEXTURE_2D);
        GL11.glColor3f(1, 0, 1);
        GL11.glRectf(-1, -1, 1, 1);
        GL11.glEndList();
        GL11.glCallList(list);

        GL11.glReadPixels(32, 32, 1, 1, GL11.GL_RGBA, GL11.GL_UNSIGNED_BYTE, pixel);
        System.out.printf("pixel %02x%02x%02x error %d%n", pixel.get(0), pixel.get(1), pixel.get(2), GL11.glGetError());
        Display.update();
        Display.destroy();
    }
}
